use motewatch_radio::Model;

use crate::imports::{assert_refused_at, import};
use crate::layouts::{TWO_MOTES, read};
use crate::{LAID_OUT, assert_refused, line_of, load_with};

pub(crate) const OLD: &str = "<?xml version='1.0'?><simconf><simulation>
<radiomedium>se.sics.cooja.radiomediums.UDGM
  <transmitting_range>30.0</transmitting_range><interference_range>45</interference_range>
  <success_ratio_tx>0.9</success_ratio_tx><success_ratio_rx>0.0</success_ratio_rx></radiomedium>
<mote><interface_config>se.sics.cooja.interfaces.Position<x>1.5</x><y>2</y></interface_config></mote>
<mote><interface_config>a.MspMoteID<id> 2 </id></interface_config>
  <interface_config>a.Position<y>4.25</y><x>-3.0E0</x><z>0</z></interface_config></mote>
<!-- <mote/> --></simulation><plugin>a.TimeLine<plugin_config><mote>0</mote></plugin_config></plugin>
</simconf>";

#[test]
fn old_and_new_simulations_give_the_same_motes() {
    let new = "<simconf version='2023090101'><simulation><motetype><mote>
        <interface_config>a.Position<pos x='1.5' y='2'/></interface_config></mote></motetype>
        <motetype><mote><interface_config>a.Position<pos y='4.25' x='-3' z='0'/></interface_config>
        <interface_config>a.ContikiMoteID<id>2</id></interface_config></mote></motetype>
        </simulation></simconf>";
    assert_eq!([read(OLD, &[]), read(new, &[])], [TWO_MOTES; 2]);
}

#[test]
fn the_medium_gives_the_radio_what_the_scenario_leaves_open() {
    let radio = |overrides: &[&str]| {
        let radio = import(OLD, overrides).unwrap().plan.radio;
        let ranges = (radio.range.get(), radio.interference_range.map(|range| range.get()));
        (radio.model, ranges, radio.success_tx.get(), radio.success_rx.get())
    };
    assert_eq!(radio(&[]), (Model::Disk, (30.0, Some(45.0)), 0.9, 0.0));
    assert_eq!(
        radio(&["radio.range=50", "radio.success_rx=1"]),
        (Model::Disk, (50.0, Some(50.0)), 0.9, 1.0)
    );
    assert_eq!(radio(&["radio.model=log-distance"]), (Model::LogDistance, (30.0, None), 1.0, 1.0));
}

#[test]
fn another_medium_gives_positions_and_a_warning() {
    let scenario = import(OLD.replace("UDGM", "MRM"), &[]).unwrap();
    assert_eq!(scenario.plan.radio.model, Model::LogDistance);
    assert!(scenario.warnings[0].contains("motes.csv:2: the radio medium `MRM` is not UDGM"));
}

#[test]
fn faults_are_refused_at_their_line_and_entities_are_not_expanded() {
    let entity =
        OLD.replace("<simconf>", "<!DOCTYPE s [<!ENTITY e '5'>]><simconf>").replace("1.5", "1&e;");
    assert_refused_at(&entity, 5, "`x` cannot be `1&e;`");
    assert_refused_at(&OLD.replace("<y>2</y>", ""), 5, "no position");
    assert_refused_at(&OLD.replace("0.9", "90"), 4, "from 0 to 1");
    assert_refused_at(&OLD.replace("</z>", "</y>"), 7, "not valid XML");
    assert_refused_at(&OLD.replace("</simconf>", ""), 1, "never closed");
}

#[test]
fn the_keys_of_the_disk_model_must_suit_the_model_and_the_range() {
    let load = |overrides: &[&str]| load_with(LAID_OUT, &line_of(3), overrides);
    assert_refused(load(&["radio.interference_range=49"]), &["shorter than `radio.range`"]);
    assert_refused(load(&["radio.interference_range=1e9"]), &["out of range"]);
    for key in ["radio.interference_range=80", "radio.success_tx=0.5", "radio.success_rx=0"] {
        assert!(load(&[key]).is_ok());
        assert_refused(load(&[key, "radio.model=log-distance"]), &[key, "only to the disk model"]);
    }
}
