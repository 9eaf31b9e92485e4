"""The XML reports that test runners write: JUnit and TRX."""
