# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""The benchmark's python/… rows. harness/scripts.h describes the two commands."""

import asyncio
import concurrent.futures
import contextlib
import functools
import resource
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gi

gi.require_version('Xex', '1.0')
from gi.repository import GLib, Xex

# Does that many jobs, and gives how many it can show were done.
Trial = Callable[[int], int]
Contender = Callable[[], contextlib.AbstractContextManager[Trial]]

WORKERS = 2
BURST = 1000
TRIAL_NS = 100_000_000

context = GLib.MainContext.default()


class Tally:
    """The job. It returns None, which also removes an idle source."""

    def __init__(self) -> None:
        self.count = 0

    def add(self) -> None:
        self.count += 1

    def add_future(self, future: object) -> None:
        self.count += 1

    def iterate_until(self, count: int) -> int:
        while self.count < count:
            context.iteration(True)
        return self.count


def identity(value: int) -> int:
    return value


def count_matches(results: Iterator[int] | list[int]) -> int:
    return sum(result == index for index, result in enumerate(results))


def bursts(n: int) -> Iterator[range]:
    return (range(start, min(start + BURST, n)) for start in range(0, n, BURST))


# The main loop


@contextlib.contextmanager
def attached() -> Iterator[Any]:
    executor = Xex.OwnerExecutor()
    executor.attach(None)
    yield executor
    executor.abort()


@contextlib.contextmanager
def in_thread(func: Callable[[], object]) -> Iterator[None]:
    thread = threading.Thread(target=func)
    thread.start()
    yield
    thread.join()


def post_in_bursts(post: Callable[..., object], n: int) -> int:
    tally = Tally()
    job = tally.add
    for burst in bursts(n):
        for _ in burst:
            post(job)
        tally.iterate_until(burst.stop)
    return tally.count


def post_from_thread(post: Callable[..., object], n: int) -> int:
    tally = Tally()
    job = tally.add

    def produce() -> None:
        for _ in range(n):
            post(job)

    with in_thread(produce):
        return tally.iterate_until(n)


def call_from_thread(call: Callable[..., int], n: int) -> int:
    results: list[int] = []
    finished = Tally()

    def produce() -> None:
        results.extend(call(identity, index) for index in range(n))
        GLib.idle_add(finished.add)

    with in_thread(produce):
        finished.iterate_until(1)
    return count_matches(results)


def on_executor(scenario: Callable[[Any, int], int], method: str) -> Contender:
    @contextlib.contextmanager
    def contender() -> Iterator[Trial]:
        with attached() as executor:
            yield functools.partial(scenario, getattr(executor, method))

    return contender


def using(scenario: Callable[[Any, int], int], subject: object) -> Contender:
    return lambda: contextlib.nullcontext(functools.partial(scenario, subject))


def call_through_idle_add(func: Callable[[int], int], argument: int) -> int:
    results = []
    done = threading.Lock()

    def run() -> None:
        results.append(func(argument))
        done.release()

    done.acquire()
    GLib.idle_add(run)
    done.acquire()
    return results[0]


def drain_by_hand(executor: Any, n: int) -> int:
    tally = Tally()
    job = tally.add
    for burst in bursts(n):
        for _ in burst:
            executor.try_post(job)
        executor.drain_pending(BURST)
    return tally.count


def refuse(executor: Any, n: int) -> int:
    refused = 0
    for _ in range(n):
        try:
            executor.try_post(identity, 0)
        except GLib.Error:
            refused += 1
    return refused


def full_executor() -> Any:
    executor = Xex.OwnerExecutor(queue_size=1)
    executor.try_post(identity, 0)
    return executor


def made_by(factory: Callable[[], Any], scenario: Callable[[Any, int], int]) -> Contender:
    return lambda: contextlib.nullcontext(functools.partial(scenario, factory()))


# Pools


def submit_in_bursts(pool: Any, n: int) -> int:
    results = []
    for burst in bursts(n):
        futures = [pool.submit(identity, index) for index in burst]
        results += [future.result() for future in futures]
    return count_matches(results)


def submit_and_wait(pool: Any, n: int) -> int:
    return count_matches(pool.submit(identity, index).result() for index in range(n))


def map_all(pool: Any, n: int) -> int:
    return count_matches(pool.map(identity, range(n)))


def post_detached(pool: Any, n: int) -> int:
    done: list[int] = []
    for index in range(n):
        pool.post_with_context(None, done.append, index)
    pool.wait_idle()
    return len(done)


def submit_detached(pool: Any, n: int) -> int:
    done: list[int] = []
    for index in range(n):
        pool.submit(done.append, index)
    while len(done) < n:
        time.sleep(0)
    return len(done)


def deliver(submit: Callable[[Tally], object], n: int) -> int:
    tally = Tally()
    for burst in bursts(n):
        for _ in burst:
            submit(tally)
        tally.iterate_until(burst.stop)
    return tally.count


def deliver_by_on_done(pool: Any, n: int) -> int:
    with attached() as executor:
        return deliver(lambda tally: pool.submit(identity, 0).on_done(executor, tally.add_future),
                       n)


def deliver_by_idle_add(pool: Any, n: int) -> int:
    return deliver(lambda tally: pool.submit(identity, 0).add_done_callback(
        functools.partial(GLib.idle_add, tally.add_future)), n)


def await_each(start: Callable[[int], Any], n: int) -> int:
    async def main() -> list[int]:
        results = []
        for burst in bursts(n):
            results += [await future for future in [start(index) for index in burst]]
        return results

    return count_matches(asyncio.run(main()))


def await_futures(pool: Any, n: int) -> int:
    return await_each(lambda index: pool.submit(identity, index), n)


def await_wrapped(pool: Any, n: int) -> int:
    return await_each(lambda index: asyncio.wrap_future(pool.submit(identity, index)), n)


def reduce_tree(pool: Any, n: int) -> int:
    return pool.reduce_tree(int.__add__, [1] * n)


def for_each(pool: Any, n: int) -> int:
    sizes: list[int] = []
    pool.for_each(n, n, None, lambda begin, end: sizes.append(end - begin))
    return sum(sizes)


def on_pool(factory: Callable[[], Any], scenario: Callable[[Any, int], int]) -> Contender:
    @contextlib.contextmanager
    def contender() -> Iterator[Trial]:
        with factory() as pool:
            yield functools.partial(scenario, pool)

    return contender


def lifetimes(factory: Callable[[], Any], n: int) -> int:
    results = []
    for index in range(n):
        with factory() as pool:
            results.append(pool.submit(identity, index).result())
    return count_matches(results)


native_pool = functools.partial(Xex.Pool, threads=WORKERS)
drop_in = functools.partial(Xex.ThreadPoolExecutor, WORKERS)
standard = functools.partial(concurrent.futures.ThreadPoolExecutor, WORKERS)


# Measuring


def run_checked(trial: Trial, n: int) -> int:
    """Gives the time taken, in nanoseconds."""
    start = time.perf_counter_ns()
    done = trial(n)
    elapsed = time.perf_counter_ns() - start
    if done != n:
        sys.exit(f'{done} of {n} jobs were done')
    return elapsed


def time_per_job(trial: Trial, quick: bool) -> float:
    n = 20
    while (elapsed := run_checked(trial, n)) < TRIAL_NS / 5 and not quick:
        n *= 2
    if not quick:
        n = max(n, n * TRIAL_NS // elapsed)
    return run_checked(trial, n) / n


def memory_growth(trial: Trial, quick: bool) -> float:
    run_checked(trial, 10 * BURST)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    run_checked(trial, BURST if quick else 1_000_000)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


class Row(NamedTuple):
    contenders: dict[str, Contender]  # by name and target, as --list prints them
    title: str = ''
    unit: str = 'ns/job'
    measure: Callable[[Trial, bool], float] = time_per_job


def beside_standard(factory: Callable[[], Any], scenario: Callable[[Any, int], int],
                    peer_scenario: Callable[[Any, int], int] | None = None,
                    title: str = '') -> Row:
    return Row({'xexec': on_pool(factory, scenario),
                'ThreadPoolExecutor=2': on_pool(standard, peer_scenario or scenario)}, title)


ROWS = {
    'post': Row({'xexec': on_executor(post_in_bursts, 'try_post'),
                 'GLib.idle_add=2': using(post_in_bursts, GLib.idle_add)},
                'Python: post and run on the main loop'),
    'post/thread': Row({'xexec': on_executor(post_from_thread, 'post_with_context'),
                        'GLib.idle_add=2': using(post_from_thread, GLib.idle_add)}),
    'run-sync': Row({'xexec': on_executor(call_from_thread, 'run_sync'),
                     'GLib.idle_add=2': using(call_from_thread, call_through_idle_add)}),
    'drain': Row({'xexec': made_by(Xex.OwnerExecutor, drain_by_hand)}),
    'refuse': Row({'xexec': made_by(full_executor, refuse)}),
    'executor/submit': beside_standard(drop_in, submit_in_bursts,
                                       title='Python: ThreadPoolExecutor, submit and result'),
    'executor/submit-wait': beside_standard(drop_in, submit_and_wait),
    'executor/map': beside_standard(drop_in, map_all, title='Python: ThreadPoolExecutor, map'),
    'executor/lifetime': Row({'xexec': using(lifetimes, drop_in),
                              'ThreadPoolExecutor': using(lifetimes, standard)}, unit='ns/pool'),
    'pool/post': beside_standard(native_pool, post_detached, submit_detached),
    'pool/submit': beside_standard(native_pool, submit_in_bursts),
    'pool/submit-wait': beside_standard(native_pool, submit_and_wait),
    'pool/map': beside_standard(native_pool, map_all),
    'pool/on-done': beside_standard(native_pool, deliver_by_on_done, deliver_by_idle_add),
    'pool/await': beside_standard(native_pool, await_futures, await_wrapped),
    'pool/reduce-tree': Row({'xexec': on_pool(native_pool, reduce_tree)}),
    'pool/for-each': Row({'xexec': on_pool(native_pool, for_each)}, unit='ns/chunk'),
    'memory': Row({'xexec<1024': on_executor(post_in_bursts, 'try_post')},
                  unit='KiB', measure=memory_growth),
}


def main(arguments: list[str]) -> None:
    if arguments == ['--list']:
        for name, row in ROWS.items():
            fields = [f'python/{name}', row.unit, ' '.join(row.contenders), row.title]
            print('\t'.join(filter(None, fields)))
        return

    name, wanted, *options = arguments
    row = ROWS[name.removeprefix('python/')]
    [contender] = [contender for label, contender in row.contenders.items()
                   if label.replace('<', '=').partition('=')[0] == wanted]
    with contender() as trial:
        print(f'{row.measure(trial, "--quick" in options):.1f}')


if __name__ == '__main__':
    main(sys.argv[1:])
