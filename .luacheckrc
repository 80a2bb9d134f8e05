std = "luajit"
read_globals = {"misc"}
max_line_length = 100
