"""Prints the version, the devices, and why a GPU is not used."""

import argparse
import itertools
import os
import sys

from colonnade import Context, DeviceError, __version__


def main() -> None:
    argparse.ArgumentParser(prog="python -m colonnade", description=__doc__).parse_args()
    print(f"Colonnade {__version__}")
    print(f"cpu: {Context('cpu').device_name}")
    for ordinal in itertools.count():
        try:
            gpu = Context(f"cuda:{ordinal}")
        except DeviceError:
            break
        print(f"{gpu.device}: {gpu.device_name}")

    asked = os.environ.get("COLONNADE_DEVICE")
    try:
        default = Context()
    except (DeviceError, ValueError) as error:
        sys.exit(f"COLONNADE_DEVICE={asked} cannot be used: {error}")
    reason = f"COLONNADE_DEVICE={asked}" if asked else default.fallback_reason
    print(f"Using {default.device}" + (f" ({reason})" if reason else ""))


if __name__ == "__main__":
    main()
