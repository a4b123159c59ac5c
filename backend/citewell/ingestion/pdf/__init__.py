"""Pages whose text has only a position: PDFs, scans and photographs."""
