set god_ [God instance]
$node_(5) set X_ 0; $node_(5) set Y_ 0 ;# west
$node_(3) set X_ 9
$node_(3) set Y_ 9
$ns_ at 0.1 "$node_(5) setdest 100 0 2"
$ns_ at 35 {$node_(5) set Y_ 8}
$ns_ at 4 "$god_ set-dist 3 5 1"
