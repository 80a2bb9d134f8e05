# Completion for bash. The binary says what can follow; this passes the words to it and back.
# shellcheck shell=bash

# Undoes bash's splitting at "=" and ":". Sets words, and starts to each one's index in COMP_WORDS.
_perf_fast_words() {
	local line=${COMP_LINE:0:COMP_POINT} word i
	for ((i = 0; i <= COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if ((i == 0)) || [[ $line == [[:blank:]]* ]]; then
			line=${line#"${line%%[![:blank:]]*}"}
			words+=("")
			starts+=("$i")
		fi
		((i < COMP_CWORD)) || word=$line
		words[-1]+=${word//[\'\"\\]/}
		line=${line:${#word}}
	done
}

_perf_fast_program() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif (($1 == COMP_CWORD)) && [[ $2 != */* ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$2")
	else
		compopt -o default
	fi
}

_perf_fast() {
	local words=() starts=() lines=() kind kept line
	_perf_fast_words
	mapfile -t lines < <("${words[0]/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
	IFS=$'\t' read -r kind kept <<<"${lines[0]-}"

	# Bash replaces only $2, the part of the word after its last "=" or ":".
	local replaced=${2//[\'\"\\]/}
	local unchanged=$((${#words[-1]} - ${#replaced}))
	COMPREPLY=()
	case $kind in
	files) compopt -o default ;;
	folders) compopt -o dirnames ;;
	users) mapfile -t COMPREPLY < <(compgen -u -- "$2") ;;
	program) _perf_fast_program "${starts[kept]}" "$2" ;;
	words)
		for line in "${lines[@]:1}"; do
			line=$kept${line%%$'\t'*}
			COMPREPLY+=("${line:unchanged}")
		done
		# A group is still to be closed.
		[[ $kept != *\{* ]] || compopt -o nospace
		;;
	esac
}

complete -F _perf_fast perf
