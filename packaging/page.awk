# Rewrites a page of Documentation/ as the Markdown of a manual page: NAME, SYNOPSIS and DESCRIPTION
# first, tables as tagged paragraphs, links as references, and SEE ALSO last.
# The environment gives NAME, SUMMARY (default: the title), USAGE (a form on each line) and INDEX
# (Markdown to append).

function trim(text) {
	gsub(/^ +| +$/, "", text)
	return text
}

function reference(file,    name) {
	name = file
	sub(/\.md.*/, "", name)
	if (name ~ /^perf(-|$)/)
		return "**" name "**(1)"
	return "**perf-" name "**(7)"
}

function link(label, target,    bare) {
	if (target ~ /:/)
		return label " (`" target "`)"
	if (target ~ /^#/)
		return label
	if (target !~ /^[a-z0-9-]+\.md/)
		return label " (in the sources)"
	if (!(reference(target) in is_related)) {
		is_related[reference(target)] = 1
		related = related ", " reference(target)
	}
	bare = label
	gsub(/`/, "", bare)
	sub(/ /, "-", bare)
	if (label ~ /\.md$/ || index(target, bare ".md") == 1 && bare ~ /^perf/)
		return reference(target)
	return label " (" reference(target) ")"
}

function with_references(text,    done, found, middle) {
	while (match(text, /\[[^][]+\]\([^) ]+\)/)) {
		done = done substr(text, 1, RSTART - 1)
		found = substr(text, RSTART + 1, RLENGTH - 2)
		text = substr(text, RSTART + RLENGTH)
		middle = index(found, "](")
		done = done link(substr(found, 1, middle - 1), substr(found, middle + 2))
	}
	return done text
}

function split_row(row, cells,    count, i) {
	gsub(/\\\|/, "\001", row)
	sub(/^\|/, "", row)
	sub(/\| *$/, "", row)
	count = split(row, cells, "|")
	for (i = 1; i <= count; i++) {
		gsub(/\001/, "|", cells[i])
		cells[i] = with_references(trim(cells[i]))
	}
	return count
}

# Headings that say more than "option: meaning" are kept as a caption.
function start_table(row) {
	columns = split_row(row, headings)
	is_side_by_side = columns == 4 && headings[1] == headings[3]
	if (columns == 2 && (headings[2] == "" || headings[2] ~ / /))
		printf "*%s*%s\n\n", headings[1], headings[2] == "" ? "" : ": " headings[2]
}

# Boxed columns of prose are unreadable in 80 characters, so the first cell tags the others.
function print_cells(cells, first, last,    i, separator) {
	printf "%s\n: ", cells[first] == "" ? "(same)" : cells[first]
	for (i = first + 1; i <= last; i++) {
		if (cells[i] == "")
			continue
		printf "%s%s%s", separator, (columns > 2 ? "*" headings[i] "*: " : ""), cells[i]
		separator = "  \n"
	}
	printf "\n\n"
}

function print_row(row,    cells) {
	split_row(row, cells)
	print_cells(cells, 1, is_side_by_side ? 2 : columns)
	if (is_side_by_side)
		print_cells(cells, 3, 4)
}

# A comment beside a command goes above it, where it fits.
function print_code(line,    indent) {
	if (match(line, /[^ ]  +# /)) {
		indent = in_fence ? "" : "    "
		print indent substr(line, RSTART + RLENGTH - 2)
		line = substr(line, 1, RSTART)
	}
	print line
}

function print_opening(title,    forms, count, i) {
	print "# NAME\n"
	print ENVIRON["NAME"] " - " (ENVIRON["SUMMARY"] == "" ? title : ENVIRON["SUMMARY"]) "\n"
	count = split(ENVIRON["USAGE"], forms, "\n")
	if (count)
		print "# SYNOPSIS\n"
	for (i = 1; i <= count; i++) {
		gsub(/[][|]/, "\\\\&", forms[i])
		gsub(/[<>]/, "*", forms[i])
		sub(/^[a-z-]*/, "&**", forms[i])
		sub(/^\*\*/, "", forms[i])
		print (forms[i] ~ /^[a-z]/ ? "**perf " : "**perf** ") forms[i] "  "
	}
	print "\n# DESCRIPTION"
}

NR == 1 { print_opening(substr($0, 3)); next }
/^```/ { in_fence = !in_fence }
in_fence || /^```/ { print_code($0); next }
# The synopsis has said this.
!past_opening && ENVIRON["USAGE"] != "" && /^    perf [a-z-]+ .*\[(<options>|OPTIONS)\]/ { next }
/^    / { print_code($0); next }
/^!\[/ { next }
/^## / { past_opening = 1; print "# " toupper(substr($0, 4)); next }
/^###/ { print substr($0, 2); next }
/^\|[-:| ]+$/ { next }
/^\|/ { if (columns) print_row($0); else start_table($0); next }
{ columns = 0; print with_references($0) }

END {
	if (ENVIRON["INDEX"] != "")
		print "\n" ENVIRON["INDEX"]
	else
		print "\n# SEE ALSO\n\n**perf**(1)" without_main_page(related)
}

function without_main_page(list) {
	sub(/, \*\*perf\*\*\(1\)/, "", list)
	return list
}
