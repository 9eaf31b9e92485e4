from cc.cli.main import main

main()
