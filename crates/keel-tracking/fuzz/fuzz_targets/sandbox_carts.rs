#![no_main]

keel_tracking_fuzz::target!(sandbox);
