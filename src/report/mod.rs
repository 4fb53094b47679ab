//! Results as text, HTML, Markdown, JSON and JUnit.
