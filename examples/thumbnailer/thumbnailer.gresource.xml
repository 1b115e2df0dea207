<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: LGPL-2.1-or-later
     SPDX-FileCopyrightText: 2027 The xexec authors -->
<gresources>
  <gresource prefix="/org/example/Thumbnailer">
    <file>style.css</file>
    <file>thumb-tile.ui</file>
    <file>thumb-window.ui</file>
  </gresource>
</gresources>
