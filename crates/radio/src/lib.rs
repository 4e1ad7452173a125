//! The IEEE 802.15.4 medium and batteries of Motewatch.
