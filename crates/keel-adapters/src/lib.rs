//! Machines, inventories and block rotation aboard moving block structures.
