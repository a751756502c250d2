/* The two channels of a method, given the types of its argument and its result. `bit` also stands for none. */
#define METHOD(name, argument, result) chan name = [0] of { argument }; chan name##_return = [0] of { result }

#define CALL(name, argument, result) name!argument; name##_return?result
