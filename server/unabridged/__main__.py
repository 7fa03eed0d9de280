from unabridged.cli.main import main

main()
