//! A crowd in a browser. page.js drives it.

mod camera;
mod crowd;

#[path = "../../common"]
#[allow(dead_code, reason = "the other examples use the rest")]
mod common {
    pub mod character;
    pub mod shapes;
}
