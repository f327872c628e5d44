from .cli import main

main(prog_name="fner-worker")
