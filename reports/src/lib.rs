//! The results format of monobox, its statistics, tables, plots and HTML.
