<simconf version='2023090101'><simulation><motetype><mote>
<interface_config>a.Position<pos x='1.5' y='2'/></interface_config></mote></motetype>
<motetype><mote><interface_config>a.Position<pos y='4.25' x='-3' z='0'/></interface_config>
<interface_config>a.ContikiMoteID<id>2</id></interface_config></mote></motetype>
</simulation></simconf>
