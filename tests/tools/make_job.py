#!/usr/bin/env python3
"""Writes the Kineto traces of a made-up data-parallel training job, one file for each rank.

A step is a forward and a backward pass over some layers, an all-reduce after each layer's backward
pass, and an optimizer. An all-reduce starts when its rank gets there and ends on all ranks at about
the same time, so a rank that is early waits inside it. With no cause planted the job is healthy.
"""

import argparse
import json
import random
from pathlib import Path

# Name, grid, threads, registers, shared bytes and microseconds.
NORM = ("layer_norm_kernel", 4096, 256, 32, 0, 22)
GEMM = ("sm90_xmma_gemm_bf16_tn", 528, 384, 168, 98304, 410)
SMALL_GEMM = ("sm90_xmma_gemm_bf16_tn", 132, 384, 168, 98304, 120)
ATTENTION = ("flash_fwd_kernel", 1024, 128, 255, 65536, 260)
GELU = ("gelu_kernel", 16384, 128, 24, 0, 35)
GEMM_GRADIENT = ("sm90_xmma_gemm_bf16_nt", 528, 384, 168, 98304, 640)
ATTENTION_GRADIENT = ("flash_bwd_kernel", 1024, 256, 255, 98304, 590)
ALL_REDUCE = ("ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 24, 544, 96, 0, 300)
OPTIMIZER = ("fused_adam_kernel", 320, 512, 40, 0, 180)
FORWARD = [NORM, SMALL_GEMM, ATTENTION, GEMM, GELU]
BACKWARD = [GEMM_GRADIENT, ATTENTION_GRADIENT, NORM]

H100 = {"id": 0, "name": "NVIDIA H100 80GB HBM3", "computeMajor": 9, "computeMinor": 0,
        "numSms": 132, "warpSize": 32, "maxThreadsPerMultiprocessor": 2048}


def pair(key):
    def parse(text):
        left, right = text.rsplit("=", 1)
        return key(left), float(right)
    return parse


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path)
    add("--ranks", type=int, default=4)
    add("--steps", type=int, default=20)
    add("--layers", type=int, default=2)
    add("--seed", type=int, default=1)
    add("--jitter", type=float, default=3, help="standard deviation of each time, in percent")
    add("--start", type=int, default=1750000000, help="seconds since the epoch")
    add("--rest", type=float, default=50, help="microseconds that the host takes between steps")
    add("--from-step", type=int, default=0, help="the step at which the slowdowns begin")
    for flag, key, form, meaning in [
        ("--slow-kernel", str, "TEXT=PERCENT", "kernels with TEXT in their name take longer"),
        ("--slow-gpu", int, "RANK=PERCENT", "all its compute kernels take longer"),
        ("--slow-host", int, "RANK=US", "it waits that much more before each compute kernel"),
        ("--hang", int, "RANK=STEP", "it stops in that step, and the rest at their next all-reduce"),
        ("--clock", int, "RANK=SECONDS", "its clock is ahead by so much"),
    ]:
        add(flag, type=pair(key), action="append", default=[], metavar=form, help=meaning)
    return parser.parse_args()


class Rank:
    def __init__(self, number, options):
        self.number = number
        self.options = options
        self.random = random.Random(f"{options.seed} {number}")
        self.now = 0
        self.events = []
        self.hung = False

    def planted(self, causes, step):
        return dict(causes).get(self.number, 0) if step >= self.options.from_step else 0

    def vary(self, microseconds):
        return round(1000 * microseconds * max(self.random.gauss(1, self.options.jitter / 100), 0))

    def time_of(self, kernel, step):
        slower = [percent for text, percent in self.options.slow_kernel if text in kernel[0]]
        return self.vary(kernel[5] * (1 + sum(slower) * (step >= self.options.from_step) / 100))

    def run(self, kernel, duration, stream):
        name, grid, threads, registers, shared, _ = kernel
        self.events.append({
            "ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": stream,
            "ts": self.now / 1000, "dur": duration / 1000,
            "args": {"device": 0, "stream": stream, "correlation": len(self.events) + 1,
                     "grid": [grid, 1, 1], "block": [threads, 1, 1],
                     "registers per thread": registers, "shared memory": shared}})
        self.now += duration

    def compute(self, kernels, step):
        for kernel in [] if self.hung else kernels:
            self.now += self.vary(2 + self.planted(self.options.slow_host, step))
            factor = 1 + self.planted(self.options.slow_gpu, step) / 100
            self.run(kernel, round(self.time_of(kernel, step) * factor), 7)

    def write(self):
        ahead = round(dict(self.options.clock).get(self.number, 0) * 1e9)
        trace = {"deviceProperties": [H100],
                 "distributedInfo": {"rank": self.number, "world_size": self.options.ranks},
                 "baseTimeNanoseconds": self.options.start * 10**9 + ahead,
                 "traceEvents": self.events}
        (self.options.folder / f"rank-{self.number}.json").write_text(json.dumps(trace))


def all_reduce(ranks, step):
    end = max(rank.now for rank in ranks) + ranks[0].time_of(ALL_REDUCE, step)
    for rank in ranks:
        rank.run(ALL_REDUCE, end - rank.now + rank.random.randrange(2000), 20)


def train(ranks, options):
    for step in range(options.steps):
        for rank in ranks:
            rank.now += rank.vary(options.rest)
            rank.compute(FORWARD * options.layers, step)
            rank.hung = dict(options.hang).get(rank.number) == step
        for _ in range(options.layers):
            for rank in ranks:
                rank.compute(BACKWARD, step)
            if any(rank.hung for rank in ranks):
                return
            all_reduce(ranks, step)
        for rank in ranks:
            rank.compute([OPTIMIZER], step)


def main():
    options = parse_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    ranks = [Rank(number, options) for number in range(options.ranks)]
    train(ranks, options)
    for rank in ranks:
        rank.write()


if __name__ == "__main__":
    main()
