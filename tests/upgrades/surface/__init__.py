"""What programs rely on. `python -m tests.upgrades.surface` adds what is new to surface.txt."""
