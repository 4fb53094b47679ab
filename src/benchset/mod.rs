//! An evaluation folder's settings and questions.
