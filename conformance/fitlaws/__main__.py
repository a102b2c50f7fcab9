"""`python -m fitlaws`."""

from fitlaws.cli import main

if __name__ == "__main__":
    main()
