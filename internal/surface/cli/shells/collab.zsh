#compdef collab
_collab() {
  local -a lines
  lines=(${(f)"$(collab completion candidates -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $lines[1] == :files ]]; then
    compset -P '--*='
    _files
  else
    lines=("${(@)lines/$'\t'/:}")
    _describe collab lines
  fi
}
# Loaded from $fpath, this file is the function itself.
if [[ $funcstack[1] == _collab ]]; then _collab "$@"; else compdef _collab collab; fi
