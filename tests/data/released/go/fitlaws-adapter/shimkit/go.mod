module fitlaws/shimkit

go 1.22
