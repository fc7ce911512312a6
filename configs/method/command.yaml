# Any program, as in 'method.run=[python,train.py,{data},{split},{scores}]'.
label: Command
