"""Values in, Plotly's JSON out. Nothing here knows Streamlit."""
