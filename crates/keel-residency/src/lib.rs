//! Chunk tickets, pausing and fair quotas for moving block structures.
