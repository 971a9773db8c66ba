"""The CPU time of `read_table` and of RapidOCR on the same images, each in its own process.

python -m benchmarks.reader_speed [IMAGE ...]    (default: 12 tables of the synthetic validation split)
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import highlightbench as hb

# Its idle threads spin, which would count against it.
_THREADS = "EngineConfig.onnxruntime.intra_op_num_threads"


def measure(reader: str, images: list[bytes]) -> tuple[float, float, float]:
    """Seconds to load and read the first image, then seconds an image, and the peak of memory in MB."""
    start = time.process_time()
    if reader == "RapidOCR":
        from rapidocr import RapidOCR

        read = RapidOCR(params={"Global.log_level": "error", _THREADS: 1})
    else:
        read = hb.read_table
    read(images[0])
    warm = time.process_time()
    for image in images:
        read(image)
    seconds = (time.process_time() - warm) / len(images)
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")
    )
    return warm - start, seconds, int(peak.split()[1]) / 1024


def synthetic_images(count: int) -> list[bytes]:
    rows = hb.load_dataset("synthetic", split="validation").with_format("arrow")[:]
    return list(dict.fromkeys(image["bytes"] for image in rows["image"].to_pylist()))[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="*", type=Path)
    images = [path.read_bytes() for path in parser.parse_args().images] or synthetic_images(12)
    seconds = []
    for reader in ("HighlightBench", "RapidOCR"):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            first, each, memory = pool.submit(measure, reader, images).result()
        print(f"{reader:15} {each:.3f} s an image, {first:.2f} s to start and read one, {memory:.0f} MB")
        seconds.append(each)
    print(f"{seconds[1] / seconds[0]:.1f} times as fast on {len(images)} images")


if __name__ == "__main__":
    main()
