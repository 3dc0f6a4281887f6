from cobbtrack.cli import main

main(prog_name="cobbtrack")
