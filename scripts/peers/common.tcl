# Options, layout reading, node building and accounting for the ns-2 script.

proc fail {why} {
    puts stderr "error: $why"
    exit 2
}

# Overrides the defaults in ::opt with --name=value arguments.
proc read_options {} {
    global opt argv
    foreach arg $argv {
        if {![regexp {^--(\w+)=(.*)$} $arg -> name value] || ![info exists opt($name)]} {
            fail "unknown option $arg"
        }
        set opt($name) $value
    }
}

# Fills ::X, ::Y and ::sinks, and returns the number of nodes.
proc read_layout {path} {
    global X Y sinks
    set file [open $path]
    gets $file
    set sinks {}
    while {[gets $file line] > 0} {
        lassign [split $line ,] id x y role
        set X($id) $x
        set Y($id) $y
        if {$role eq "sink" || ($role eq "" && $id == 0)} { lappend sinks $id }
    }
    close $file
    array size X
}

proc largest {name} {
    upvar #0 $name values
    set top 0
    foreach {id value} [array get values] { set top [expr {max($top, $value)}] }
    return $top
}

# ns-2's GridKeeper has cells of 1 m and scans all those within range, so it is
# fastest when the field is shrunk until the range is one cell.
proc shrink_to_unit_range {} {
    global opt X Y
    foreach id [array names X] {
        set X($id) [expr {$X($id) / double($opt(range))}]
        set Y($id) [expr {$Y($id) / double($opt(range))}]
    }
    set opt(range) 1.0
}

# Creates ::ns and ::node. Reception and carrier sense both reach exactly
# opt(range). Frames are traced only if opt(trace) names a file.
proc build_network {count phy mac routing queue headers} {
    global opt ns node X Y trace defaultRNG
    if {$opt(channel) ni {stock grid}} { fail "the channel is stock or grid" }
    if {$opt(channel) eq "grid"} shrink_to_unit_range
    # By default each packet carries the header of every protocol in ns-2.
    remove-all-packet-headers
    add-packet-header IP LL Mac ARP RTP {*}$headers
    set ns [new Simulator]
    for {set i 1} {$i < $opt(seed)} {incr i} { $defaultRNG next-substream }

    # The power received at opt(range) under two-ray ground, 1.5 m antennas.
    set lambda [expr {3e8 / [Phy/WirelessPhy set freq_]}]
    set friis [expr {($lambda / (4 * acos(-1) * $opt(range))) ** 2}]
    set tworay [expr {(1.5 / $opt(range)) ** 4}]
    set threshold [expr {[Phy/WirelessPhy set Pt_] * min($friis, $tworay)}]
    Phy/WirelessPhy set RXThresh_ $threshold
    Phy/WirelessPhy set CSThresh_ $threshold

    set tracing [expr {$opt(trace) eq "" ? "OFF" : "ON"}]
    set trace [open [expr {$opt(trace) eq "" ? "/dev/null" : $opt(trace)}] w]
    $ns trace-all $trace
    set extent [list [expr {int([largest X]) + 2}] [expr {int([largest Y]) + 2}]]
    set ground [new Topography]
    $ground load_flatgrid {*}$extent
    create-god $count
    $ns node-config -adhocRouting $routing -llType LL -macType $mac \
        -ifqType Queue/DropTail/PriQueue -ifqLen $queue -antType Antenna/OmniAntenna \
        -propType Propagation/TwoRayGround -phyType $phy \
        -channel [new Channel/WirelessChannel] -topoInstance $ground \
        -agentTrace OFF -routerTrace $tracing -macTrace $tracing -movementTrace OFF

    for {set id 0} {$id < $count} {incr id} {
        set node($id) [$ns node]
        $node($id) random-motion 0
        $node($id) set X_ $X($id)
        $node($id) set Y_ $Y($id)
        $node($id) set Z_ 0
    }
    if {$opt(channel) eq "grid"} {
        set grid [new GridKeeper]
        $grid dimension {*}$extent
        for {set id 0} {$id < $count} {incr id} {
            $node($id) radius $opt(range)
            $grid addnode $node($id)
        }
    }
}

proc slurp {path} {
    set file [open $path]
    set text [read $file]
    close $file
    return $text
}

proc cpu_seconds {} {
    set stat [slurp /proc/self/stat]
    expr {([lindex $stat 13] + [lindex $stat 14]) / 100.0}
}

set generated 0
set delivered 0
set delay 0.0

proc new_reading {} {
    set ::born([incr ::generated]) [$::ns now]
    return $::generated
}

proc deliver {reading} {
    if {![info exists ::born($reading)]} return
    incr ::delivered
    set ::delay [expr {$::delay + [$::ns now] - $::born($reading)}]
    unset ::born($reading)
}

proc mark_setup {} { set ::setup_cpu [cpu_seconds] }

proc report {} {
    global generated delivered delay setup_cpu
    $::ns flush-trace
    close $::trace
    regexp {VmHWM:\s+(\d+)} [slurp /proc/self/status] -> peak_kb
    puts [format {{"nodes":%d,"generated":%d,"delivered":%d,"pdr":%.6f,"mean_delay_ms":%.4f,"setup_cpu_s":%.2f,"run_cpu_s":%.2f,"peak_rss_mb":%.1f}} \
        [array size ::node] $generated $delivered [expr {double($delivered) / max($generated, 1)}] \
        [expr {1e3 * $delay / max($delivered, 1)}] $setup_cpu \
        [expr {[cpu_seconds] - $setup_cpu}] [expr {$peak_kb / 1024.0}]]
    exit 0
}
