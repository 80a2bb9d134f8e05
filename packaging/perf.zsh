#compdef perf
# Completion for zsh. The binary says what can follow; this passes the words to it and back.

local -a lines candidates
local kind kept line

lines=("${(@f)$(${${(Q)words[1]}/#\~\//$HOME/} --complete \
	"${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
kind=${lines[1]%%$'\t'*}
kept=${lines[1]#*$'\t'}

if [[ $kind == program ]]; then
	shift $kept words
	(( CURRENT -= kept ))
	_normal
	return
fi

[[ -z $kept ]] || compset -P 1 "${(b)kept}" || compset -p ${#${(q)kept}}
case $kind in
files) _files ;;
folders) _files -/ ;;
users) _users ;;
words)
	for line in "${(@)lines[2,-1]}"; do
		candidates+=("${${line%%$'\t'*}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
	done
	# A comma takes the place of the space after a word, to go on with a list.
	_describe perf candidates -r ',:} '
	;;
*) return 1 ;;
esac
