"""The methods of Repický's lecture (2017), each as a `Lesson`."""
