"""The dashboard's parts: figures (values in, Plotly out), the chart, shared controls and page state."""
