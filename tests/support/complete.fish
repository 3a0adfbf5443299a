# complete.fish PACKAGING LINE: prints what fish offers at the end of LINE.
set fish_complete_path $argv[1]/fish
complete --do-complete $argv[2]
