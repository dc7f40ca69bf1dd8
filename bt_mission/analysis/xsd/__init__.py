"""An XML Schema for tree files, in XSD 1.0, which is what editors and libxml2 understand."""
