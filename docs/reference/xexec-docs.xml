<?xml version="1.0" encoding="UTF-8"?>
<!--
  SPDX-License-Identifier: LGPL-2.1-or-later
  SPDX-FileCopyrightText: 2027 The xexec authors
-->
<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
                      "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd" [
  <!ENTITY % local.common.attrib "xmlns:xi CDATA #FIXED 'http://www.w3.org/2003/XInclude'">
]>
<book id="index" xmlns:xi="http://www.w3.org/2003/XInclude">
  <bookinfo>
    <title>xexec Manual</title>
    <releaseinfo>
      xexec moves work between the threads of a GLib program, with bounded memory, in C,
      <link linkend="languages">Python, JavaScript and Vala</link>.
    </releaseinfo>
  </bookinfo>

  <part id="guides">
    <title>Guides</title>
    <xi:include href="xml/getting-started.xml"/>
    <xi:include href="xml/choosing.xml"/>
    <xi:include href="xml/ownership.xml"/>
    <xi:include href="xml/shutdown.xml"/>
    <xi:include href="xml/migrating.xml"/>
    <xi:include href="xml/limits.xml"/>
  </part>

  <part id="reference">
    <title>Reference</title>
    <xi:include href="xml/xex-types.xml"/>
    <xi:include href="xml/xex-owner-executor.xml"/>
    <xi:include href="xml/xex-pool.xml"/>
    <xi:include href="xml/xex-pool-bulk.xml"/>
    <xi:include href="xml/xex-future.xml"/>
    <xi:include href="xml/xex-runnable.xml"/>
    <xi:include href="xml/xex-lock.xml"/>
    <xi:include href="xml/xex-cancel-guard.xml"/>
    <xi:include href="xml/xex-error.xml"/>
    <xi:include href="xml/xex-version.xml"/>
  </part>

  <part id="languages">
    <title>Other languages</title>
    <xi:include href="xml/python.xml"/>
    <xi:include href="xml/javascript.xml"/>
    <xi:include href="xml/vala.xml"/>
    <xi:include href="xml/xex-binding.xml"/>
    <xi:include href="xml/xex-dispatcher.xml"/>
  </part>

  <part id="inside">
    <title>Under the hood</title>
    <xi:include href="xml/performance.xml"/>
    <xi:include href="xml/internals.xml"/>
  </part>

  <index id="api-index-full">
    <title>Index</title>
    <xi:include href="xml/api-index-full.xml"/>
  </index>

  <!-- Since: tags link to this id. The included root has it too, so that is left out. -->
  <index id="api-index-1.0">
    <title>New in 1.0</title>
    <xi:include href="xml/api-index-1.0.xml" xpointer="xpointer(/*/*)"/>
  </index>

  <!-- xml/api-index-deprecated.xml goes here once it is not empty. -->

  <xi:include href="xml/annotation-glossary.xml"/>
</book>
