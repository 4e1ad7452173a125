fn main() -> std::process::ExitCode {
    motewatch::Motewatch::default().main()
}
