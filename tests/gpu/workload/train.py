"""usage: train.py DEVICE

The PyTorch workload: a small transformer in training. Like the C one, it describes itself and then
answers each line of standard input with a line of JSON. Every step launches the same kernels.
"""

from __future__ import annotations

import faulthandler
import json
import os
import sys
import tempfile
import time
from typing import Any, Callable, Iterable, Iterator

Answer = dict[str, Any]

# Libraries print what they like, so the answers get a descriptor of their own.
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)
faulthandler.enable()


def answer(fields: Answer) -> None:
    print(json.dumps(fields), file=answers)


try:
    import torch
except (ImportError, OSError) as error:
    answer({"error": f"no PyTorch in {sys.executable}: {error}"})
    sys.exit(1)

# Width, layers, sequence length and batch. The CPU's size is for trying this file out.
SIZES = {"cuda": (1024, 6, 512, 32), "cpu": (64, 1, 8, 2)}


class Trainer:
    def __init__(self, device: str) -> None:
        torch.manual_seed(0)
        width, layers, length, batch = SIZES[device]
        self.device = device
        has_bfloat16 = device == "cpu" or torch.cuda.get_device_capability()[0] >= 8
        self.precision = torch.bfloat16 if has_bfloat16 else torch.float16
        self.model = torch.nn.Sequential(
            *(
                torch.nn.TransformerEncoderLayer(
                    width, width // 64, 4 * width, batch_first=True, device=device
                )
                for _ in range(layers)
            )
        )
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=1e-4)
        self.inputs = torch.randn(batch, length, width, device=device)
        self.targets = torch.randn_like(self.inputs)

    def wait(self) -> None:
        if self.device == "cuda":
            torch.cuda.synchronize()

    def run(self, batches: Iterable[torch.Tensor]) -> Answer:
        self.wait()
        since_ns, started_ns = time.time_ns(), time.perf_counter_ns()
        for inputs in batches:
            self.optimizer.zero_grad(set_to_none=True)
            with torch.autocast(self.device, dtype=self.precision):
                outputs = self.model(inputs)
            torch.autograd.backward(torch.nn.functional.mse_loss(outputs.float(), self.targets))
            self.optimizer.step()
        self.wait()
        elapsed_ns = time.perf_counter_ns() - started_ns
        return {"since_ns": since_ns, "until_ns": time.time_ns(), "elapsed_ns": elapsed_ns}

    def train(self, steps: int) -> Answer:
        return self.run([self.inputs] * steps)

    def profile(self, steps: int) -> Answer:
        """Trains under torch.profiler, and adds the kernels of its trace."""
        with torch.profiler.profile() as profiler:
            # The profiler drops kernels that seem to lie outside its own start and end.
            time.sleep(0.05)
            span = self.train(steps)
            time.sleep(0.05)
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "trace.json")
            profiler.export_chrome_trace(path)
            return {**span, "kernels": read_kernels(path)}

    def load(self, steps: int) -> Answer:
        """Trains with rows from forked workers, in two epochs so that it forks twice. Copying
        them launches no kernel, and they are few, since a container has little shared memory."""
        rows = self.inputs[0, :4]
        loader = torch.utils.data.DataLoader(
            torch.utils.data.TensorDataset(torch.randn(steps // 2, *rows.shape)),
            num_workers=2,
            multiprocessing_context="fork",
            pin_memory=self.device == "cuda",
            timeout=30,
        )

        def batches() -> Iterator[torch.Tensor]:
            for _ in range(2):
                for (loaded,) in loader:
                    rows.copy_(loaded[0])
                    yield self.inputs

        return self.run(batches())


def read_kernels(path: str) -> list[Answer]:
    """The kernels of a profiler's trace, under the keys that kstat has for them."""
    with open(path, encoding="utf-8", errors="replace") as file:
        events = json.load(file, strict=False)["traceEvents"]
    return [
        {
            "kernel_name": event["name"],
            "duration_ns": round(event["dur"] * 1000),
            "grid_dim": event["args"].get("grid"),
            "block_dim": event["args"].get("block"),
            "register_count": event["args"].get("registers per thread"),
            "shared_memory_bytes": event["args"].get("shared memory"),
        }
        for event in events
        if str(event.get("cat")).lower() == "kernel"
    ]


def mapped_libraries() -> list[str]:
    with open("/proc/self/maps") as maps:
        return sorted({line.split(None, 5)[5].strip() for line in maps if ".so" in line})


def main(device: str) -> int:
    if device == "cuda" and not torch.cuda.is_available():
        answer({"error": f"PyTorch {torch.__version__} cannot use a GPU"})
        return 1
    trainer = Trainer(device)
    commands: dict[str, Callable[..., Answer]] = {
        "train": trainer.train,
        "profile": trainer.profile,
        "load": trainer.load,
        "libraries": lambda: {"paths": mapped_libraries()},
    }
    answer({"torch": str(torch.__version__), "cuda": torch.version.cuda})
    for line in sys.stdin:
        name, *numbers = line.split()
        answer(commands[name](*map(int, numbers)))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
