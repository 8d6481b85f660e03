from evocoref.cli import main

main()
