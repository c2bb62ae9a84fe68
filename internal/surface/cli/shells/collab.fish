function __collab_complete
    set -l current (commandline -ct)
    set -l lines (collab completion candidates -- (commandline -opc)[2..] "$current" 2>/dev/null)
    if test "$lines[1]" = :files
        __fish_complete_path "$current"
    else
        string join \n -- $lines
    end
end
complete -c collab -f -a '(__collab_complete)'
