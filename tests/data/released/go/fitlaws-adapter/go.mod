module fitlaws-adapter

go 1.22

require fitlaws/shimkit v0.0.0

replace fitlaws/shimkit => ./shimkit
