use std::fs;
use std::net::TcpListener;

use crate::harness::Porsa;

const READ: [&str; 4] = ["read", "کجا باران بارید؟", "--context", "دیشب در رشت باران بارید."];

/// Empty caches, and a hub that refuses connections.
fn go_offline(porsa: &mut Porsa) {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    porsa.set("HF_ENDPOINT", &format!("http://{closed}"));
    porsa.set("HF_HUB_CACHE", "hub");
    porsa.set("PORSA_CACHE", "cache");
}

#[test]
fn a_blend_is_a_model_and_replaces_none() {
    let porsa = Porsa::new();
    porsa.write("later/adapter.safetensors", include_bytes!("../../models/adapter/adapter.safetensors"));
    let blend = |share| porsa.run(&["model", "blend", "later", "--share", share, "--out", "blended"]);
    blend("2").exits(2).says("from 0 to 1");
    blend("0.5").exits(0);
    porsa.run(&[&READ[..], &["--model", "blended"]].concat()).says("not calibrated").prints("[رشت]");
    blend("0.5").exits(2).says("already holds a model");
}

#[test]
fn an_exported_model_answers_with_no_network_and_damage_to_it_is_found() {
    let mut porsa = Porsa::new();
    porsa.run(&["model", "export", "model"]).exits(0);
    go_offline(&mut porsa);
    porsa.run(&READ).exits(2).says("porsa model export");
    let read = [&READ[..], &["--model", "model"]].concat();
    porsa.run(&read).exits(0).prints("[رشت]");

    let prepared = fs::read_dir(porsa.path("cache"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .find(|path| path.extension().is_some())
        .unwrap();
    let made = fs::metadata(&prepared).unwrap().modified().unwrap();
    porsa.run(&read).exits(0);
    assert_eq!(fs::metadata(&prepared).unwrap().modified().unwrap(), made, "it is prepared once");
    fs::write(&prepared, "damaged").unwrap();
    porsa.run(&read).exits(0).prints("[رشت]");

    fs::File::options().write(true).open(porsa.path("model/model.safetensors")).unwrap().set_len(1 << 20).unwrap();
    porsa.run(&read).exits(2).says("checksum");
}

#[test]
fn a_folder_that_is_no_model_is_refused() {
    let porsa = Porsa::new();
    let read = [&READ[..], &["--model", "model"]].concat();
    porsa.run(&read).exits(2).says("adapter.safetensors");
    porsa.write("model/adapter.safetensors", "damaged");
    porsa.run(&read).exits(2).says("cannot be used");
}

#[test]
fn asking_for_a_gpu_that_is_not_there_is_an_error_and_auto_takes_the_cpu() {
    let mut porsa = Porsa::new();
    porsa.set("CUDA_VISIBLE_DEVICES", "");
    porsa.run(&[&READ[..], &["--device", "cuda"]].concat()).exits(2).says("--device cpu");
    porsa.run(&READ).exits(0).prints("[رشت]");
}
