"""Entry point of `python -m scenewords`."""

from scenewords.cli import main

if __name__ == "__main__":
    main()
