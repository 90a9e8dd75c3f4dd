//! The sandbox's own behaviour: its files, and what it does when they or the disk fail.

mod damage;
mod disk_errors;
mod golden;
mod home;
mod light;
mod restarts;
mod saving;
