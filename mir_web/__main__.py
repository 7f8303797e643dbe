from mir_web.cli import main

main()
