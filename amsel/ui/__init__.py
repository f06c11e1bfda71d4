"""The dashboard's parts, in Streamlit: a folder for each kind of page, and the `shell` that all share."""
