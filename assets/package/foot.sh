
echo "Tables: $same the same, $excused different where a run is not deterministic, $wrong different where none should be."
[ "$wrong" = 0 ]
