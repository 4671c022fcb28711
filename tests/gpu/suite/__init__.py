"""The hardware tests. See docs/hardware-tests.md."""
