# Turns the migrations, given in order, into the C table that daemon/store/schema.h declares.

BEGIN {
    print "/* Generated from the files in sql/. */"
    print "#include \"daemon/store/schema.h\""
    print ""
    print "static const char *const steps[] = {"
}

FNR == 1 && count++ { print "    ," }

{
    gsub(/[\\"?]/, "\\\\&")
    print "    \"" $0 "\\n\""
}

END {
    print "};"
    print ""
    print "const struct schema kstat_schema = {steps, " count "};"
}
