from sparktopic.cli import main

main()
