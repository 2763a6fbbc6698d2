// conda-forge's header declares this, where the makers' defines it.
#include <google/protobuf/io/coded_stream.h>

bool google::protobuf::io::CodedOutputStream::IsDefaultSerializationDeterministic() { return false; }
