<?xml version='1.0'?><simconf><simulation>
<radiomedium>se.sics.cooja.radiomediums.UDGM
<transmitting_range>30.0</transmitting_range><interference_range>45</interference_range>
<success_ratio_tx>0.9</success_ratio_tx><success_ratio_rx>0.5</success_ratio_rx></radiomedium>
<mote><interface_config>a.Position<x>1.5</x><y>2</y></interface_config></mote>
<mote><interface_config>a.MspMoteID<id> 2 </id></interface_config>
<interface_config>a.Position<y>4.25</y><x>-3.0E0</x><z>0</z></interface_config></mote>
<!-- <mote/> --></simulation></simconf>
