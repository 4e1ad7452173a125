use crate::distance;
use crate::imports::import;

#[test]
fn a_thousandth_of_a_degree_has_its_length_on_the_ellipsoid() {
    // At 60 degrees north, a degree of latitude is 111,412 m and one of longitude 55,800 m.
    for layout in [
        "name,lat,lon\noak,60,10\nash,60.001,10\nelm,60,10.001\n",
        "Longitude (°);Latitude (°);EUI-64\n10;60;0a\n10;60,001;0b\n10,001;60;0c\n",
        "lat,lon\ndeg,(°)\n60,10\n60.001,10\n60,10.001\n",
        "id lat lng\n1 60 179.9995\n2 60.001 179.9995\n3 60 -179.9995\n",
        r#"[{"lat":60,"lon":10},{"lat":"60.001","lon":10},{"lat":60,"lon":10.001}]"#,
    ] {
        let motes = import(layout, &[]).unwrap().plan.motes;
        let (north, east) =
            (motes[1].position.y - motes[0].position.y, motes[2].position.x - motes[0].position.x);
        assert!(
            (north - 111.412).abs() < 0.005 && (east - 55.8).abs() < 0.005,
            "{north} {east} in {layout}"
        );
    }
}

#[test]
fn altitude_is_kept_and_the_pole_is_no_obstacle() {
    let plan = import("lat,lon,alt (ft)\n89.9999,0,100\n89.9999,180,100\n", &[]).unwrap().plan;
    assert_eq!(plan.motes[0].position.z, 30.48);
    assert!((distance(&plan, 0, 1) - 22.339).abs() < 0.005);
}

#[test]
fn geojson_puts_the_longitude_first() {
    let point = |name, lon| {
        format!(
            r#"{{"type":"Feature","properties":{{"name":"{name}"}},"geometry":{{"type":"Point","coordinates":[{lon},60]}}}}"#
        )
    };
    let layout = format!(r#"{{"features":[{},{}]}}"#, point("oak", 10.0), point("ash", 10.0005));
    let scenario = import(layout, &[]).unwrap();
    assert_eq!(
        (scenario.plan.motes[1].id.as_str(), scenario.plan.motes[1].position.x),
        ("ash", 27.9)
    );
    assert_eq!(scenario.warnings, [""; 0]);
}
