"""`python -m rbmcore`."""

from rbmcore.cli import main

main()
