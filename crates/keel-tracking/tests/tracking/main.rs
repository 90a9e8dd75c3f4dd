//! The two halves, joined through their public APIs.

mod budget;
mod convergence;
mod forge;
mod golden;
mod hostile;
mod interest;
mod joining;
mod poses;
mod records;
mod scene;
mod snapshots;
mod targets;
